"""What is said, with no model, to a question that has no plan."""

from collections.abc import Sequence

from langchain_core.messages import AIMessage

from finagent.agent.catalogue import Catalogue
from finagent.agent.middleware.step import Step
from finagent.agent.turns import noting
from finagent.language.reader import read
from finagent.language.text import one_line
from finagent.models.failures import NoModel
from finagent.planning.doubts import doubt_about
from finagent.planning.planner import Planner
from finagent.planning.suggesting import near_questions, working_examples

MOST_QUOTED = 5
LONGEST_QUOTE = 60
INTRODUCTION = "I look up financial data and work out sums, with the source of each figure. For example:"
NOT_UNDERSTOOD = "I did not understand {} in your question."
MISSING = "To answer that I also need: {}."
UNCLEAR = "I could not read that in one way only."


def decline(planner: Planner, catalogue: Catalogue, step: Step, no_model: NoModel) -> AIMessage:
    question = read(step.turn.question)
    if question.asks_help:
        return introduce(planner, catalogue)
    doubt = doubt_about(planner, question)
    unexplained = [question.quote(run) for run in doubt.unexplained]
    ranking = [offer["tool"] for offer in step.opening["offered"]]
    # A few words short of a plan, other words will do. For the rest only a model will.
    is_near = doubt.tool and 2 * sum(map(len, doubt.unexplained)) < len(question.words)
    is_ours = all(name in planner.tools for name in ranking[:1])
    if not (is_near and is_ours) or question.asks_judgement:
        lines = [NOT_UNDERSTOOD.format(quoted(unexplained))] if unexplained and is_ours else []
        lines.append(str(no_model))
    elif unexplained:
        lines = [NOT_UNDERSTOOD.format(quoted(unexplained))]
    else:
        needed = ", ".join(name.removesuffix("_pct").replace("_", " ") for name in doubt.missing)
        lines = [MISSING.format(needed) if needed else UNCLEAR]
    suggestions = near_questions(
        planner, question, doubt, ranking, lambda name: bool(catalogue.usable([catalogue.tools[name]]))
    )
    if suggestions:
        lines += ["These work as they are:", *(f"- {text}" for text in suggestions)]
    return noting(AIMessage(""), status="needs_model", error="\n".join(lines), suggestions=suggestions)


def introduce(planner: Planner, catalogue: Catalogue) -> AIMessage:
    """One question that works for each group of tools."""
    examples: dict[str, str] = {}
    for tool in catalogue.usable([catalogue.tools[name] for name in planner.tools]):
        group = planner.tools[tool.name].spec.group
        if group not in examples and (example := next(working_examples(planner, tool.name, read("")), None)):
            examples[group] = example
    lines = [f"- {group.capitalize()}: {example}" for group, example in examples.items()]
    return AIMessage("\n".join([INTRODUCTION, "", *lines, "", "`finagent tools list` shows all that I can do."]))


def quoted(texts: Sequence[str]) -> str:
    short = [text if len(text) <= LONGEST_QUOTE else f"{text[:LONGEST_QUOTE]}…" for text in map(one_line, texts)]
    listed = ", ".join(f'"{text}"' for text in list(dict.fromkeys(short))[:MOST_QUOTED])
    return listed + (" and more" if len(set(short)) > MOST_QUOTED else "")

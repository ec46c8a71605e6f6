"""An analyst's jobs on your own model: python benchmarks/analyst_jobs.py --model NAME [--job N] [--show]

The jobs in questions/analyst_jobs.jsonl are model-written. They run on the sample market, beside a made-up portfolio,
so no data source is contacted. A job is one question or several turns, and its last answer is what is counted. Whether
an answer is right is for you to read: the figures here say how much the check marked and what the answer cost.
"""

import argparse
import io
import json
import os
import tempfile
from contextlib import redirect_stdout
from pathlib import Path
from statistics import median

from rich.console import Console

from finagent import Settings
from finagent.agent.session import Session
from finagent.agent.showing import view_of
from finagent.cli.main import main as finagent
from finagent.render import terminal

JOBS = Path(__file__).parent / "questions" / "analyst_jobs.jsonl"
PORTFOLIO = """date,account,action,symbol,quantity,price,currency
2022-03-14,Taxable,buy,AAPL,120,41.20,USD
2023-05-02,Taxable,buy,MSFT,40,160.75,USD
2024-02-12,Taxable,buy,KO,60,150.10,USD
2026-06-10,Taxable,buy,NVDA,300,29.40,USD
2025-04-07,Taxable,sell,AAPL,20,55.30,USD
2022-09-19,IRA,buy,VOO,50,430.00,USD
2023-01-09,IRA,buy,VXUS,150,92.60,USD
2024-08-05,IRA,buy,BND,200,70.25,USD
"""


def run(job, model, settings):
    session = Session(settings, model)
    return [session.ask(question) for question in job["turns"]][-1]


def on_screen(answer):
    console = Console(file=io.StringIO(), width=80)
    console.print(terminal.answer(view_of(answer, with_error=True)))
    return console.file.getvalue()


def counts(answer):
    return {
        "status": answer.status,
        "model_calls": answer.usage.model_calls,
        "tool_calls": len(answer.calls),
        "figures": len(answer.figures),
        "marked": sum(figure.is_doubted for figure in answer.figures),
        "assumed": sum(figure.assumed for figure in answer.figures),
        "lines": on_screen(answer).count("\n"),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--model", required=True)
    parser.add_argument("--job", type=int, action="append", help="only this job, counted from 1")
    parser.add_argument("--show", action="store_true", help="print each answer")
    options = parser.parse_args()
    # Keys and limits still come from the user's own settings.
    settings = Settings(market={"providers": ["sample"]}, share_personal_data=True)
    jobs = dict(enumerate(map(json.loads, JOBS.read_text(encoding="utf-8").splitlines()), 1))
    rows = []
    with tempfile.TemporaryDirectory() as home:
        # The import must not touch the user's own portfolio.
        os.environ["FINAGENT_HOME"] = home
        sheet = Path(home) / "trades.csv"
        sheet.write_text(PORTFOLIO, encoding="utf-8")
        with redirect_stdout(io.StringIO()):
            finagent(["portfolio", "import", str(sheet), "--demo"])
        for number in options.job or jobs:
            answer = run(jobs[number], options.model, settings.model_copy(update={"home": Path(home)}))
            rows.append(counts(answer))
            print(on_screen(answer) if options.show else "", json.dumps({"job": number, **rows[-1]}), sep="")
    marked, figures = (sum(row[name] for row in rows) for name in ("marked", "figures"))
    print(f"{marked} of {figures} figures marked; median {median(row['model_calls'] for row in rows):g} model calls")


if __name__ == "__main__":
    main()

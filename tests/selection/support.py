"""Tools that have nothing to do with finance, in each of LangChain's forms, and an embedder that is easy to predict."""

from langchain_core.embeddings import Embeddings
from langchain_core.tools import BaseTool, StructuredTool, Tool, tool


class Translator(BaseTool):
    name: str = "translateText"
    description: str = "Translate text into another language."

    def _run(self, text: str) -> str:
        return text


def described(name, description, parameters=None, **metadata):
    schema = {"type": "object", "properties": parameters or {}}
    return StructuredTool(name=name, description=description, args_schema=schema, metadata=metadata or None)


def household():
    @tool
    def get_weather(city: str) -> str:
        """Weather forecast for a city: rain, wind and temperature."""
        return city

    @tool
    def send_email(to: str, body: str) -> str:
        """Send an email to a contact."""
        return to

    return [
        get_weather,
        send_email,
        Translator(),
        Tool(name="find_recipe", description="Find a cooking recipe for a dish.", func=str),
        described("music.play", "Play a song or an album.", {"genre": {"type": "string", "enum": ["jazz", "reggae"]}}),
        described("book_flight", "Book an airline flight between two airports."),
        described("set_alarm", "Set an alarm for a time of day."),
        described("track_parcel", "Track the delivery of a parcel."),
    ]


def names(found):
    """The names of tools or matches."""
    return [getattr(each, "tool", each).name for each in found]


AXES = ("weather", "email", "recipe", "song", "flight", "alarm", "parcel", "translate", "brolly")


def vector(text, axes=AXES):
    """One axis for each of a few words, and a last one for texts that have none of them."""
    found = [float(word in text.lower()) for word in axes]
    return [*found, float(not any(found))]


class WordAxes(Embeddings):
    """Keeps the documents it was given. With a `model` name, its vectors may be cached."""

    def __init__(self, model=None, axes=AXES):
        self.model, self.axes, self.documents = model, axes, []

    def embed_documents(self, texts):
        self.documents += texts
        return [vector(text, self.axes) for text in texts]

    def embed_query(self, text):
        return vector(text, self.axes)

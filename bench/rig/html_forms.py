"""The forms of a page, with the fields that a browser would send if nothing were typed."""

from html.parser import HTMLParser

Fields = dict[str, str]


def forms_in(page: str) -> list[Fields]:
    """A form comes once for each of its buttons, since a button may have a field of its own."""
    reader = FormReader()
    reader.feed(page)
    return reader.forms


class FormReader(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.forms: list[Fields] = []
        self._fields: Fields = {}
        self._buttons: list[Fields] = []
        self._select = ""
        self._textarea = ""

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        attributes = {name: value or "" for name, value in attrs}
        name, value = attributes.get("name", ""), attributes.get("value", "")
        is_unticked = attributes.get("type") in ("checkbox", "radio") and "checked" not in attributes
        if tag == "form":
            self._fields, self._buttons = {}, []
        elif tag == "button":
            self._buttons.append({name: value} if name else {})
        elif tag == "input" and not is_unticked:
            self._fields[name] = value
        elif tag == "select":
            self._select = name
        elif tag == "option" and ("selected" in attributes or self._select not in self._fields):
            self._fields[self._select] = value
        elif tag == "textarea":
            self._textarea = name
            self._fields[name] = ""

    def handle_data(self, data: str) -> None:
        if self._textarea:
            self._fields[self._textarea] += data

    def handle_endtag(self, tag: str) -> None:
        if tag == "textarea":
            self._textarea = ""
        elif tag == "form":
            self.forms += [{**self._fields, **button} for button in self._buttons]

"""A studio document whose file and clock the test controls."""

from codecs import BOM_UTF8

from thruster_gl.app.studio.document import Document
from thruster_gl.app.studio.style_draft import DEFAULT_DRAFT

# The ways in which text editors encode the same text.
ENCODERS = {
    "plain": str.encode,
    "BOM": lambda text: BOM_UTF8 + text.encode(),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "BOM and CRLF": lambda text: BOM_UTF8 + text.replace("\n", "\r\n").encode(),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "Windows-1252": lambda text: text.encode("cp1252"),
    "trailing spaces": lambda text: text.replace("one\n", "one \t\n").replace("000\n", "000  \n").encode(),
}


class WatchedFile:
    """A file that is open in the studio, and that the test also edits as an external program."""

    def __init__(self, path):
        self.path = path
        self._time = 0.0

    def open_document(self, content=None):
        if content is not None:
            self.write_content(content)
        self.document = Document.open(self.path, DEFAULT_DRAFT, clock=lambda: self._time)
        return self.document

    def write_content(self, content):
        self.path.write_bytes(content.encode() if isinstance(content, str) else content)

    def edit_fields(self, **values):
        self.document.undo_stack.push(self.document.draft.replace_fields(values))

    def save_document(self):
        """Save, and return the new bytes of the file."""
        self.document.save(self.path)
        return self.path.read_bytes()

    def poll_for_one_second(self):
        for _ in range(59):
            self._time += 1 / 60
            self.document.poll_file()

    def save_externally(self, content):
        self.write_content(content)
        self.poll_for_one_second()

"""What has been uploaded, and what was chosen about those very files."""

import hashlib
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import streamlit as st

from ui.text import literal

# Forgetting one of these would let the wrong rows calibrate, so they pass to a file that has the
# same column. Its chooser shows them.
MARKS = ("trained_column", "split_column", "time_column")


class Uploaded(NamedTuple):
    """One uploaded file."""

    name: str
    data: bytes
    digest: bytes
    upload_id: str
    sheets: list[str]  # the titles in a workbook, once they are read


@dataclass
class Choices:
    """What the visitor has said about one set of files."""

    columns: dict[str, Any] = field(default_factory=dict)  # by the readers' arguments
    answered: set[str] = field(default_factory=set)  # those that answer a question
    reading: dict[str, str] = field(default_factory=dict)  # the encoding and the sheet
    as_base: bool = False

    def answer(self, columns: Mapping[str, Any]) -> None:
        """Record the choices that answer a question."""
        if "value_column" in columns:  # it takes the place of the class
            self.columns.pop("label_column", None)
        self.columns |= columns
        self.answered |= columns.keys()

    def forget_answers(self) -> None:
        """Drop the answers, so that their questions are asked again."""
        for name in (*self.answered, "class_names"):
            self.columns.pop(name, None)
        self.answered.clear()


@dataclass
class Draft:
    """The files of one kind of upload, kept here as an uploader forgets on a change of page."""

    files: dict[str, Uploaded] = field(default_factory=dict)  # by the readers' arguments
    parsed: Any = None  # what the files hold, once they are read
    _chosen: dict[Hashable, Choices] = field(default_factory=dict)

    @property
    def key(self) -> Hashable:
        """What tells these files from any others."""
        return frozenset((role, file.name, file.digest) for role, file in self.files.items())

    @property
    def choices(self) -> Choices:
        """What was chosen about the files that are there now, also at an earlier time."""
        if self.key not in self._chosen:
            earlier = (one.columns for one in reversed(self._chosen.values()))
            marks = ({name: one[name] for name in MARKS if one.get(name)} for one in earlier)
            self._chosen[self.key] = Choices(next(filter(None, marks), {}))
        return self._chosen[self.key]

    def read_with(self, name: str, value: str | None) -> None:
        """Read the files again, with this encoding or sheet."""
        reading = self.choices.reading | {name: value}
        self.choices.reading = {name: one for name, one in reading.items() if one}
        self.parsed = None

    def take(self, role: str, key: str) -> bool:
        """Keep what the uploader with this key holds, and return whether that is a new file."""
        file, kept = st.session_state.get(key), self.files.get(role)
        if not file or (kept and kept.upload_id == file.file_id):
            return False
        data = file.getvalue()
        digest = hashlib.sha256(data).digest()
        self.files[role] = Uploaded(file.name, data, digest, file.file_id, [])
        self.parsed = None
        return True

    def forget(self, role: str) -> None:
        """Drop one file."""
        self.files.pop(role, None)
        self.parsed = None

    def uploader(self, role: str, label: str, key: str) -> None:
        """Draw an uploader or, with it, the file that is kept from an earlier one."""

        def changed() -> None:
            if not st.session_state[key]:
                self.forget(role)

        if not st.file_uploader(label, key=key, on_change=changed) and role in self.files:
            with st.container(horizontal=True, vertical_alignment="center"):
                st.caption(f"Kept: {literal(self.files[role].name)}")
                st.button(
                    "Remove", f"{key}-remove", on_click=self.forget, args=[role], type="tertiary"
                )

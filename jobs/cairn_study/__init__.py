"""Scaling studies of Cairn: plan, submit, resume and report."""


class StudyError(Exception):
    """A fault that the user can mend; the message says how."""

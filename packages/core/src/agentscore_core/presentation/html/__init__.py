"""Results as web pages. Importing this loads Jinja."""

from agentscore_core.presentation.html.notes import Note
from agentscore_core.presentation.html.pages import environment, static_text
from agentscore_core.presentation.html.report import write_report
from agentscore_core.presentation.html.session_view import session_html, time_text

__all__ = ["Note", "environment", "session_html", "static_text", "time_text", "write_report"]

"""Takes agents, rewards and Gymnasium environments from Python to whyrl. See docs/python.md.

The build joins the modules into one whyrl.py that can be copied, so top-level names must be unique.
Each library is imported where it is first needed: serving an environment takes only Gymnasium.
"""

from __future__ import annotations

from .common import Refusal
from .export import export_agent, export_module, record_outputs
from .record import record_episodes

__all__ = ["Refusal", "export_agent", "export_module", "record_episodes", "record_outputs"]

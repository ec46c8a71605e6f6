"""Work that people hand on: playbooks, reports and the briefing."""

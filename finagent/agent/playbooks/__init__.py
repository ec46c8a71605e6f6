"""Research playbooks: states of tasks with typed deliverables, which code checks and a model may fill."""

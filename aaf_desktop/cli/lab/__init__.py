"""The Lab's commands, and those that evaluate the built-in pipelines."""

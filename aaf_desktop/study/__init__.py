"""Classification studies: from runs to questions, and from answers to gold."""

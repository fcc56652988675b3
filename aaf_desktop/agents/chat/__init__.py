"""A step that asks a language model, on any server with OpenAI's chat interface."""

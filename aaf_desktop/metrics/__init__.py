"""How a result is measured against gold."""

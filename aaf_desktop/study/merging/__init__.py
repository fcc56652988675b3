"""From the participants' answers to gold."""

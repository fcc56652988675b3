"""What the Overview leads on to: learning a rating, a second opinion, and comparing."""

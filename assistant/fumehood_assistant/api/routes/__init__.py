"""The routes behind the gate. Each acts for the visit's caller, whom no request can name."""

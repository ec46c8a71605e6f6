"""Commands and the chat. This is the only code that prints. Heavy imports wait until a command needs them."""

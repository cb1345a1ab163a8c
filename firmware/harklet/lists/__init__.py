"""Lists of names that a program gives while it runs. Only such a program imports this."""

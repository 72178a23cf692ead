"""The simple acts, each declared once. The console makes a form of a declaration, and the command line a command."""

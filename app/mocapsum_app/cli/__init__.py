"""The command line: a module a command, each parsing arguments and calling the core."""

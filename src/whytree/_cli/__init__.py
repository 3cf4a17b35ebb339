"""The command line: a file per command, which parses, calls the library, and prints.

Command files import the library inside their function, so that `--help` stays quick.
"""

"""Keeps options that are secrets out of files, pages and messages.

A config holds only references to environment variables, so it can be written anywhere. The values
go to a plugin when it is built, and are redacted from every message from then on.
"""

"""Tell a command's own files by their form, where no journal lists them. jaxjerk 0.1 kept no journal.

The forms are those of that version, and must not follow later changes to what the commands write.
"""

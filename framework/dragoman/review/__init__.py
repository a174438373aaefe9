"""The review of a phrasebook by people, in a spreadsheet.

A run exports the concepts as a workbook (`phrasebook`). An edited copy is read
(`phrasebook_reader`), compared with the export (`sheet_diff`), and merged (`merge`) into the
concepts' `Decisions`. `state` takes a file through these steps.
"""

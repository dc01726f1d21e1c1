"""What leaves the app: the memo, the workbook, the rule and lists of rows."""

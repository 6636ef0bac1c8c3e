"""Files in, typed and dated rows out: headers, reshaping, dates, numbers, filters and the ledger."""

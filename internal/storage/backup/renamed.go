package backup

// renamed returns a table of an older backup under the names that the store has for it now.
func renamed(table marker) marker {
	if table.Table != "doc_revisions" {
		return table
	}
	table.Table = "past_texts"
	for i, column := range table.Columns {
		switch column {
		case "doc":
			table.Columns[i] = "id"
		case "created":
			table.Columns[i] = "replaced"
		}
	}
	return table
}

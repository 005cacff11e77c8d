package mcp

// KeywordsKey is the member of a tool's _meta that has further words to find the tool by.
// Clients show a model no _meta, so the words reach a Wicket in front and cost no tokens.
const KeywordsKey = "wicket/keywords"

package arxml

// Edits turn the ARXML that a member of the model gives into the ARXML that it was imported from.
// Package kept works them out and applies them. They are stored in users' models, so their meaning must not change.
type Edits []*Edit

// An Edit is one such difference. With Was alone it leaves a node out, with XML alone it adds one, and with
// both it replaces one. A node that is no longer what Was says has been changed in the model, and stays.
type Edit struct {
	// At holds the steps from the member's node down, with spaces between them.
	At  string `json:"at"`
	Was string `json:"was"`
	XML string `json:"xml"`
	// While is a sibling that the added node restates. Once the model changes that, the node is not added.
	While string `json:"while"`
	// Implied marks XML that says nothing beyond the model, such as a default.
	Implied bool `json:"implied"`
	// Attributes are NAME=VALUE, in their order. A bare NAME is the place of one that the model gives.
	Attributes []string `json:"attributes"`
	// Without lists, as NAME=VALUE, attributes that the model gives and the file lacked.
	Without []string `json:"without"`
	// Rank is the node's place among its siblings, from 1.
	Rank int `json:"rank"`
}

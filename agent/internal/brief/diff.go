package brief

// addDiff attaches the changes that a mention of the form diff or diff:REF names. It reports whether it has that form.
func (g *gatherer) addDiff(mention string, budget int) bool { return false }

package policy

// PassesThrough reports whether the policy would approve the action whatever
// else is in the case, any number of times. A gateway runs such a tool with no
// proposal, since a proposal could decide nothing.
func (a *Action) PassesThrough() bool {
	return a.Repeatable && a.Group == a.Name && len(a.Claims) == 0 && len(a.Reasons) == 0 && !IsBuiltIn(a.Name) &&
		len(a.rules) > 0 && a.rules[0].when == nil && a.rules[0].effect == Approve
}

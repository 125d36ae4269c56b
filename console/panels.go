package console

import (
	"github.com/a-h/templ"

	"countersign/evidence/history"
)

// A panel adds a card to another file's page. It returns nil if it has nothing to show.
type panel[T any] func(*Console, *visit, T) (templ.Component, error)

// Append to these from init.
var (
	// casePanels stand beside a case's timeline. The stream has no Case once it is erased.
	casePanels []panel[*history.Stream]
	// proposalPanels stand below a proposal's terms.
	proposalPanels []panel[*history.Proposal]
)

func fill[T any](c *Console, v *visit, panels []panel[T], subject T) (cards []templ.Component, err error) {
	for _, p := range panels {
		card, err := p(c, v, subject)
		if err != nil {
			return nil, err
		}
		if card != nil {
			cards = append(cards, card)
		}
	}
	return cards, nil
}

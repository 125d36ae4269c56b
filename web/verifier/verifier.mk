# The verifier as one HTML file. A binary that is built afterwards embeds it.
VERIFIER_PAGE := web/verifier/built/countersign-verifier.html

.PHONY: verifier
verifier: ## Build the offline verifier's page
	go run ./internal/browserverifier $(VERIFIER_PAGE)

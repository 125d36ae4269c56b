VERSION ?= $(shell git describe --tags --always --dirty)

.PHONY: dist
dist: verifier
	go run ./release -version $(VERSION) $(if $(TARGETS),-targets '$(TARGETS)')

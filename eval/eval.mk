# docs/evaluation.md defines the experiments. `go run ./eval -h` lists EVAL_FLAGS.
export HOTPOTQA MODEL_URL MODEL

.PHONY: eval eval-receipts

eval:
	$(if $(MODEL_URL),,@echo 'Without MODEL_URL and MODEL, the model-backed table is left out.' >&2)
	go run ./eval -hotpotqa "$$HOTPOTQA" -model-url "$$MODEL_URL" -model "$$MODEL" $(EVAL_FLAGS)

eval-receipts:
	go run ./eval -hotpotqa "$$HOTPOTQA" $(EVAL_FLAGS)

# Each target is an alias of a `fumehood` command. `make help` lists them.
.DEFAULT_GOAL := help
MAKEFLAGS += --no-print-directory

PYTHON ?= python3
UV := $(or $(shell command -v uv),.tools/bin/uv)
BIN := .venv/bin
FUMEHOOD := $(BIN)/fumehood

# These reach the command through the environment, so that quotes and `$` in them stay text.
override Q := $(value Q)
override ITEM := $(value ITEM)
override PLUGIN := $(value PLUGIN)
export Q ITEM KEY ASK_MODEL PLUGIN

INSTALL_LOCKED := $(UV) pip install --quiet --python $(BIN)/python --compile-bytecode --require-hashes --no-deps -r
LOCK := $(UV) pip compile --quiet --universal --python-version 3.11 --generate-hashes --no-header --no-annotate \
	--no-emit-package litellm-enterprise pyproject.toml

ALIASES := connect eval review export trace runs forget validate report check tour up down ps logs mode keys kb \
	seed shell clean index chat serve users memories audit new

.PHONY: help install ocr plugin unplug run ask search $(ALIASES) test bench lint licences references lock

help: ## List these targets
	@sed -n 's/^\([a-z]*\):.*## \(.*\)/\1|\2/p' Makefile | awk -F'|' '{printf "  make %-10s %s\n", $$1, $$2}'
	@echo "  Variables: MODE= RUNTIME= ITEM= KEY= Q= ASK_MODEL= PLUGIN= ARGS="

install: $(FUMEHOOD) ## Install into .venv (the other targets do this when needed)
ocr: .venv/.ocr ## Add OCR, for photos and scanned pages
plugin: $(FUMEHOOD) ## Install a plugin: PLUGIN=FOLDER or a package's name
	@echo fumehood | $(UV) pip install --python $(BIN)/python --constraints requirements.lock --excludes - \
		$$(test -d "$$PLUGIN" && echo --editable) "$${PLUGIN:?Name one: make plugin PLUGIN=examples/json-plugin}"
unplug: $(FUMEHOOD) ## Remove a plugin: PLUGIN=NAME
	@$(UV) pip uninstall --python $(BIN)/python "$${PLUGIN:?Name one: make unplug PLUGIN=fumehood-json}"

run: $(FUMEHOOD) ## Process input/items, or ARGS=FOLDER
	@$(FUMEHOOD) run $${ITEM:+"--item=$$ITEM"} $${KEY:+"--key=$$KEY"} $(ARGS)
ask: $(FUMEHOOD) ## Ask the model one question: Q="..."
	@$(FUMEHOOD) ask $${ASK_MODEL:+"--model=$$ASK_MODEL"} $${KEY:+"--key=$$KEY"} $(ARGS) -- "$$Q"
search: $(FUMEHOOD) ## Search the index: Q="..."
	@$(FUMEHOOD) search $(ARGS) -- "$$Q"

index: ## Index the files' text, for search and the assistants
chat: ## Talk to an assistant
serve: ## Serve the chat API
users: ## Manage the API's users: ARGS="add NAME"
memories: ## List or erase what the assistants remember
audit: ## Show decisions, approvals and tool calls
new: ## Write a starting point: ARGS="specialist NAME"
connect: ## Set up a real model
eval: ## Score the output against eval/expectations.json
review: ## Accept or correct flagged items
export: ## Write the table as a spreadsheet
trace: ## Show what happened to one item: ARGS=ID
runs: ## List past runs
forget: ## Remove answers from the memory: ARGS="--item ID"
validate: ## Check the settings and the YAML files
report: ## Write report/index.html
check: ## Prove the boundary on this machine
tour: ## Take the ten-minute lesson
up: ## Keep the services running
down: ## Stop them
ps: ## Show what is running
logs: ## Show the services' logs
mode: ## Say how much of the lab runs
keys: ## Apply gateway/agents.yaml and show spend
kb: ## Open psql on the memory
seed: ## Empty the memory, after asking
shell: ## Open a shell in the agent's box
clean: ## Delete the lab's state and output, after asking
$(ALIASES): $(FUMEHOOD)
	@$(FUMEHOOD) $@ $(ARGS)

test: .venv/.dev ## Run the tests
	@$(BIN)/pytest $(ARGS)

bench: .venv/.dev ## Measure speed beside DocETL and CocoIndex: ARGS=--help
	@UV=$(UV) $(BIN)/python -m bench $(ARGS)

lint: .venv/.dev ## Run ruff, mypy and import-linter
	$(BIN)/ruff check . && $(BIN)/ruff format --check . && $(BIN)/mypy && $(BIN)/lint-imports

licences: $(FUMEHOOD) ## Check the licences of the locked packages, OCR included
	@$(UV) pip sync --quiet --python $(BIN)/python --require-hashes --target .tools/licences requirements-ocr.lock
	@$(BIN)/python scripts/check_licences.py requirements-ocr.lock .tools/licences

references: $(FUMEHOOD) ## Rewrite the command and settings references, .env.example and the schemas
	@$(BIN)/python -m scripts.references

lock: | $(UV) ## Rewrite the lock files after a change to pyproject.toml
	$(LOCK) -o requirements.lock
	$(LOCK) --group dev -c requirements.lock -o requirements-dev.lock
	$(LOCK) --extra ocr -c requirements.lock -o requirements-ocr.lock

$(FUMEHOOD): requirements.lock pyproject.toml | $(UV)
	@echo "Installing into .venv" >&2
	@$(UV) venv --quiet --allow-existing --python $(PYTHON) .venv
	@$(INSTALL_LOCKED) requirements.lock
	@$(UV) pip install --quiet --python $(BIN)/python --no-deps --editable .
	@$(BIN)/python -m compileall -q */fumehood*/  # a confined zone cannot write its own bytecode
	@touch $@

.venv/.%: requirements-%.lock $(FUMEHOOD)
	@$(INSTALL_LOCKED) $<
	@touch $@

.tools/bin/uv:
	@echo "Fetching uv into .tools" >&2
	@$(PYTHON) -m pip install --quiet --target .tools uv 2>/dev/null \
		|| { $(PYTHON) -m venv .tools && .tools/bin/pip install --quiet uv; } \
		|| { echo "Could not fetch uv. Install uv, or Python's venv module (apt install python3-venv)." >&2; exit 2; }

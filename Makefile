PYTHON ?= $(firstword $(shell command -v python$(shell cat .python-version)) python3)
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: demo test test-all test-lowest lint

# The paper's configs at full size, and a twentieth of the stories, which take far longer to plan.
demo: $(VENV)/.core
	$(BIN)/svlta generate --config qa shift_low_bias needle
	$(BIN)/svlta generate --config stories long --scale 0.05
	$(BIN)/svlta show
	$(BIN)/svlta eval --model blind --config qa --out runs/demo
	@printf '\nOpen show/index.html to watch the videos. To use the commands: source $(BIN)/activate\n'

test: lint
	$(BIN)/pytest --numprocesses 2 --dist loadfile

test-all: lint $(VENV)/.lmms
	$(BIN)/pytest --numprocesses 2 --dist loadfile -m ""

# The same tests, at the lowest version of Python and of each library that pyproject.toml names.
test-lowest: $(VENV)/.dev
	$(BIN)/pip install --quiet uv
	$(BIN)/uv venv --quiet --clear --seed --python 3.13 $(VENV)/lowest
	$(BIN)/uv pip install --quiet --python $(VENV)/lowest --resolution lowest-direct --editable ".[all]"
	$(BIN)/uv pip install --quiet --python $(VENV)/lowest hypothesis nbclient playwright pytest pytest-xdist
	$(VENV)/lowest/bin/pytest --numprocesses 2 --dist loadfile

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	cd .editable && $(abspath $(BIN))/lint-imports --no-cache ../pyproject.toml

$(VENV)/.core: pyproject.toml hatch_build.py
	test -x $(BIN)/pip || $(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --editable .
	touch $@

# The virtualhome package judges programs in the tests. It is kept apart, because its pins clash with ours.
$(VENV)/.dev: $(VENV)/.core
	$(BIN)/pip install --quiet --editable ".[all,dev]"
	$(BIN)/pip install --quiet --no-deps --upgrade --target $(VENV)/judge virtualhome==2.3.0
	touch $@

# lmms-eval needs an older av and filelock, so it gets an environment of its own. That one sees ours, with its torch.
SITE_PACKAGES := -c "import sysconfig; print(sysconfig.get_path('purelib'))"
$(VENV)/.lmms: $(VENV)/.dev
	$(BIN)/python -m venv --clear $(VENV)/lmms
	echo "import site; site.addsitedir('$$($(BIN)/python $(SITE_PACKAGES))')" \
		> "$$($(VENV)/lmms/bin/python $(SITE_PACKAGES))/svlta.pth"
	$(VENV)/lmms/bin/pip install --quiet --no-warn-conflicts lmms-eval==0.7.3 "filelock<4"
	touch $@

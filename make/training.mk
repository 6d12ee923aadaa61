.PHONY: training

TRAINING ?= data/training

training: | $(LOCAL) ## run whatever the training experiment still lacks, into data/training or TRAINING=DIR
	$(NOTEBOOK) notebooks/10_training.ipynb --output build/10_training.ipynb -p out "$(TRAINING)" $(TRAINING_FLAGS)

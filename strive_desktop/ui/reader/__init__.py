"""The reader pane: a thread, its highlights and the explanation of its score."""

"""The desktop front end. No other package imports Qt."""

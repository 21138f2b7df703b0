"""Clinical English as tables and a number grammar, which both directions and the scorer share."""

//! Removes secrets, card numbers and masked values from text before it is stored.

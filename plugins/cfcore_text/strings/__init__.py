"""Operations on strings: edits, spelling and locales."""

def test_question_accepts_a_negated_search_operator(run_strive):
    (answer,) = run_strive("ask", "-from:dana", "Who repaired the roof?", "--json").records
    assert answer == {"question": "-from:dana Who repaired the roof?", "sentences": []}

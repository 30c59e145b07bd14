def test_scenarios(run):
    assert "large-noisy 10,000 120,000" in " ".join(run("scenarios").split())

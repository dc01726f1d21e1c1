"""Undo and text that was refused."""

MARGIN = "Margin on a repaid loan (%)"


def test_refused_entries_are_taken_back_latest_first_and_then_the_edit(visit):
    visitor = visit().go("decide").set(MARGIN, "15").set(MARGIN, "a lot").set("Volume", "many")
    for hint, margin in (
        ("the refused entry “many”", "a lot"),
        ("the refused entry “a lot”", "15"),
        ("the money", "12"),
    ):
        assert hint in visitor.widget("Undo").help
        assert visitor.click("Undo").widget(MARGIN).value == margin
        assert f"Undone: {hint}." in visitor.text
    assert visitor.click("Redo").widget(MARGIN).value == "15"


def test_a_refused_entry_that_is_no_longer_showing_is_not_in_undos_way(visit):
    visitor = visit(sample="credit", threshold="0.2").go("decide").set("Current cutoff", "high")
    visitor.click("Use the recommendation")
    assert "the cutoff" in visitor.widget("Undo").help
    assert visitor.click("Undo").study.plan.threshold == 0.2


def test_nor_is_one_whose_box_is_folded_away(visit):
    visitor = visit().go("risk_tiers").open("tier offers").set("Note on A", "Safe")
    visitor.set("Margin for A (%)", "oops")
    assert "“oops”" in visitor.widget("Undo").help
    visitor.opened.clear()
    visitor.app.session_state["tier offers"] = False
    assert "the tiers" in visitor.run().widget("Undo").help
    assert visitor.click("Undo").study.plan.tiers is None

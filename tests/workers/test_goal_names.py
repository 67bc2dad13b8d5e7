from guisweep_workers.goals import export


def test_different_goals_get_different_files():
    goals = ("оформить заказ", "удалить заказ", *(f"{'add a thing ' * 6}{n}" for n in (1, 2)))
    assert len(set(map(export.test_name, goals))) == len(goals)
    assert export.test_name("Place an order!") == "test_place_an_order"

from strive_desktop.services import commands
from strive_desktop.services.model import training
from strive_desktop.services.model.active_learning import suggest_messages
from tests.mailboxes import NEWS, OWN_ADDRESS, build_message, import_messages, load_named_message


def test_empty_library_has_no_suggestions(library):
    assert suggest_messages(library) == []


def test_only_received_mail_without_a_label_or_rule_is_suggested(library):
    import_messages(
        library,
        build_message("request"),
        build_message("news", NEWS),
        build_message("labelled"),
        build_message("sentence-labelled"),
        build_message("has-rule", sender="shop@ads.example"),
        build_message("sent", sender=OWN_ADDRESS, to="dana@work.example", X_Gmail_Labels="Sent"),
    )
    commands.label_messages(library, [load_named_message(library, "labelled").id], True)
    message = load_named_message(library, "sentence-labelled")
    commands.label_span(library, message.id, message.sentences[0], False)
    commands.set_rule(library, "shop@ads.example", False)
    training.retrain_model(library)
    assert sorted(suggest_messages(library)) == [
        load_named_message(library, name).id for name in ("request", "news")
    ]
    assert len(suggest_messages(library, 1)) == 1

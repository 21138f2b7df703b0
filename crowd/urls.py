from django.urls import path

from crowd.views import actions, board, editor, kept, preferences, quality, statements, workers

app_name = "crowd"
urlpatterns = [
    path("", workers.queues, name="queues"),
    path("claim/", workers.claim, name="claim"),
    path("agreement/", workers.agreement, name="agreement"),
    path("feedback/", workers.feedback, name="feedback"),
    path("feedback/<int:pk>/", workers.assessment, name="assessment"),
    path("expander/", preferences.expander, name="expander"),
    path("preferences/", preferences.preferences, name="preferences"),
    path("jobs/<uuid:public_id>/", editor.editor, name="editor"),
    path("jobs/<uuid:public_id>/sheet", editor.sheet, name="sheet"),
    path("jobs/<uuid:public_id>/audio", editor.audio, name="audio"),
    path("jobs/<uuid:public_id>/peaks", editor.peaks, name="peaks"),
    path("jobs/<uuid:public_id>/preview", editor.preview, name="preview"),
    path("jobs/<uuid:public_id>/save", actions.save, name="save"),
    path("jobs/<uuid:public_id>/submit", actions.submit, name="submit"),
    path("jobs/<uuid:public_id>/give-back", actions.give_back, name="give_back"),
    path("jobs/<uuid:public_id>/ask", actions.ask, name="ask"),
    path("jobs/<uuid:public_id>/split", actions.split, name="split"),
    path("jobs/<uuid:public_id>/spelling", actions.spelling, name="spelling"),
    path("board/", board.board, name="board"),
    path("board/jobs/<uuid:public_id>/", board.manage, name="manage"),
    path("board/retry/<uuid:public_id>/", board.retry, name="retry"),
    path("board/kept/", kept.kept_texts, name="kept_texts"),
    path("board/kept/<int:pk>/", kept.kept_text, name="kept_text"),
    path("board/workers/", quality.workers, name="workers"),
    path("board/gold/", quality.gold_jobs, name="gold"),
    path("board/policy/", quality.policy, name="policy"),
    path("statements/", statements.overview, name="statements"),
    path("statements/workers/<uuid:public_id>/", statements.of_worker, name="worker_statement"),
    path("statements/clinics/<uuid:public_id>/", statements.of_clinic, name="clinic_statement"),
]

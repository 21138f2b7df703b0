from django.urls import include, path

from clinics.views import access, authors, delivery, dictation, settings, uploading, worklist

one_dictation = [
    path("", dictation.dictation, name="dictation"),
    path("audio/", dictation.audio, name="audio"),
    path("report.<slug:extension>", dictation.download, name="download"),
    path("history/", dictation.history, name="history"),
    path("details/", dictation.correct, name="correct"),
    path("save/", dictation.save, name="save"),
    path("sign/", dictation.sign, name="sign"),
    path("addendum/", dictation.addendum, name="addendum"),
    path("send-back/", dictation.send_back, name="send_back"),
    path("answer/", dictation.answer, name="answer"),
    path("cancel/", dictation.cancel, name="cancel"),
    path("retry/", dictation.retry, name="retry"),
    path("erase/", dictation.erase, name="erase"),
]
clinic_settings = [
    path("", settings.general, name="settings"),
    path("style/", settings.style, name="style"),
    path("style/preview/", settings.preview_style, name="preview_style"),
    path("vocabulary/", settings.vocabulary, name="vocabulary"),
    path("vocabulary/<int:pk>/remove/", settings.remove_term, name="remove_term"),
    path("archives/", settings.archives, name="archives"),
    path(
        "archives/<uuid:public_id>/confirm/", settings.settle_archive, {"keep": True}, name="confirm_archive"
    ),
    path(
        "archives/<uuid:public_id>/remove/", settings.settle_archive, {"keep": False}, name="remove_archive"
    ),
    path("keys/", settings.api_keys, name="keys"),
    path("keys/<uuid:public_id>/revoke/", settings.revoke_key, name="revoke_key"),
    path("authors/", authors.authors, name="authors"),
    path("authors/<uuid:public_id>/", authors.author, name="author"),
    path("authors/<uuid:public_id>/remove/", authors.remove_author, name="remove_author"),
    path("authors/<uuid:public_id>/normals/new/", authors.normal, name="add_normal"),
    path("authors/<uuid:public_id>/normals/<int:pk>/", authors.normal, name="normal"),
    path("authors/<uuid:public_id>/normals/<int:pk>/remove/", authors.remove_normal, name="remove_normal"),
    path("delivery/", delivery.log, name="delivery"),
    path("delivery/new/<slug:channel>/", delivery.add_destination, name="add_destination"),
    path("delivery/<uuid:public_id>/", delivery.destination, name="destination"),
    path("delivery/<uuid:public_id>/remove/", delivery.remove_destination, name="remove_destination"),
    path("messages/<uuid:public_id>/resend/", delivery.settle_message, {"resend": True}, name="resend"),
    path("messages/<uuid:public_id>/stop/", delivery.settle_message, {"resend": False}, name="stop_message"),
]

app_name = "clinics"
urlpatterns = [
    path("", worklist.worklist, name="worklist"),
    path("reports.zip", worklist.download_many, name="download_many"),
    path("signed-in/", access.signed_in, name="signed_in"),
    path("upload/", uploading.upload, name="upload"),
    path("upload/sheet/", uploading.sheet, name="sheet"),
    path("dictations/<uuid:public_id>/", include(one_dictation)),
    path("settings/", include(clinic_settings)),
    path("allowed-hosts/", delivery.allowed_hosts, name="allowed_hosts"),
    path("allowed-hosts/<int:pk>/remove/", delivery.remove_allowed_host, name="remove_allowed_host"),
]

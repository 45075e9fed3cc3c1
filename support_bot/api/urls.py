from django.urls import path, re_path

from support_bot.api import desk, proposals, views

urlpatterns = [
    path("conversations", views.ConversationsView.as_view()),
    path("conversations/<uuid:conversation_id>/messages", views.MessagesView.as_view()),
    path("conversations/<uuid:conversation_id>/turns", views.TurnsView.as_view()),
    path("conversations/<uuid:conversation_id>/actions", proposals.ProposalsView.as_view()),
    path("conversations/<uuid:conversation_id>/handoff", desk.HandoffView.as_view()),
    path("conversations/<uuid:conversation_id>/resume", desk.ResumeView.as_view()),
    path("conversations/<uuid:conversation_id>/ratings", desk.RatingsView.as_view()),
    path("conversations/<uuid:conversation_id>/seen", desk.SeenView.as_view()),
    path("actions/<uuid:action_id>/confirm", proposals.DecisionView.as_view(confirm=True)),
    path("actions/<uuid:action_id>/decline", proposals.DecisionView.as_view(confirm=False)),
    path("forms", proposals.FormView.as_view()),
    re_path("^(?:conversations|actions)/", views.no_such_route),
]

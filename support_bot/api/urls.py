from django.urls import path, re_path

from support_bot.api import attachments, email, proposals, shopify_proxy, views, visitors
from support_bot.api import handoff as desk
from support_bot.api.order_list import OrderListView
from support_bot.api.receipts import ReceiptLinkView
from support_bot.api.wechat import wechat

urlpatterns = [
    path("conversations", views.ConversationsView.as_view()),
    path("conversations/<uuid:conversation_id>/messages", views.MessagesView.as_view()),
    path("conversations/<uuid:conversation_id>/turns", views.TurnsView.as_view()),
    path("conversations/<uuid:conversation_id>/actions", proposals.ProposalsView.as_view()),
    path("conversations/<uuid:conversation_id>/handoff", desk.HandoffView.as_view()),
    path("conversations/<uuid:conversation_id>/urgent", desk.UrgentView.as_view()),
    path("conversations/<uuid:conversation_id>/tasks", desk.TasksView.as_view()),
    path("conversations/<uuid:conversation_id>/resume", desk.ResumeView.as_view()),
    path("conversations/<uuid:conversation_id>/ratings", desk.RatingsView.as_view()),
    path("conversations/<uuid:conversation_id>/seen", desk.SeenView.as_view()),
    path("conversations/<uuid:conversation_id>/attachments", attachments.UploadView.as_view()),
    path("attachments/<uuid:attachment_id>", attachments.AttachmentView.as_view()),
    path("actions/<uuid:action_id>/confirm", proposals.DecisionView.as_view(confirm=True)),
    path("actions/<uuid:action_id>/decline", proposals.DecisionView.as_view(confirm=False)),
    path("order-list", OrderListView.as_view()),
    path("receipt-link", ReceiptLinkView.as_view()),
    path("visitors", visitors.VisitorsView.as_view()),
    path("visitors/claim", visitors.ClaimView.as_view()),
    path("conversations/<uuid:conversation_id>/verifications", visitors.VerificationsView.as_view()),
    path("conversations/<uuid:conversation_id>/verifications/confirm", visitors.ConfirmView.as_view()),
    path("conversations/<uuid:conversation_id>/contact", visitors.ContactView.as_view()),
    path("me", visitors.MeView.as_view()),
    path("sign-out", visitors.SignOutView.as_view()),
    path("forms", proposals.FormView.as_view()),
    path("channels/email", email.RawMailView.as_view()),
    path("channels/email/<provider>", email.ProviderMailView.as_view()),
    path("shops/shopify/token", shopify_proxy.token),
    path("channels/wechat", wechat, name="wechat"),
    re_path("^(?:conversations|actions|attachments)/", views.no_such_route),
]

package account

import (
	"context"
	"io"
	"time"

	"go.mau.fi/whatsmeow"
	"go.mau.fi/whatsmeow/appstate"
	"go.mau.fi/whatsmeow/proto/waE2E"
	"go.mau.fi/whatsmeow/types"
	"go.mau.fi/whatsmeow/types/events"
)

// A Network is all of whatsmeow's client that reaches WhatsApp. What it does without the
// network, such as building, parsing and decrypting messages, is not replaced in tests.
type Network interface {
	AddEventHandlerWithSuccessStatus(whatsmeow.EventHandlerWithSuccessStatus) uint32
	ConnectContext(context.Context) error
	IsConnected() bool
	Disconnect()
	GetQRChannel(context.Context) (<-chan whatsmeow.QRChannelItem, error)
	PairPhone(ctx context.Context, phone string, notify bool, as whatsmeow.PairClientType, name string) (string, error)

	SendMessage(
		context.Context, types.JID, *waE2E.Message, ...whatsmeow.SendRequestExtra,
	) (whatsmeow.SendResponse, error)
	UploadReader(context.Context, io.Reader, io.ReadWriteSeeker, whatsmeow.MediaType) (whatsmeow.UploadResponse, error)
	DownloadToFile(context.Context, whatsmeow.DownloadableMessage, whatsmeow.File) error
	MarkRead(ctx context.Context, ids []string, at time.Time, chat, sender types.JID, as ...types.ReceiptType) error
	SendAppState(context.Context, appstate.PatchInfo) error
	SetDisappearingTimer(ctx context.Context, chat types.JID, timer time.Duration, at time.Time) error

	GetJoinedGroups(context.Context) ([]*types.GroupInfo, error)
	GetGroupInfo(context.Context, types.JID) (*types.GroupInfo, error)
	CreateGroup(context.Context, whatsmeow.ReqCreateGroup) (*types.GroupInfo, error)
	UpdateGroupParticipants(
		context.Context, types.JID, []types.JID, whatsmeow.ParticipantChange,
	) ([]types.GroupParticipant, error)
	SetGroupName(context.Context, types.JID, string) error
	SetGroupTopic(ctx context.Context, group types.JID, previousID, newID, topic string) error
	GetGroupInviteLink(ctx context.Context, group types.JID, reset bool) (string, error)
	GetGroupInfoFromLink(context.Context, string) (*types.GroupInfo, error)
	JoinGroupWithLink(context.Context, string) (types.JID, error)
	LeaveGroup(context.Context, types.JID) error

	IsOnWhatsApp(context.Context, []string) ([]types.IsOnWhatsAppResponse, error)
	GetUserInfo(context.Context, []types.JID) (map[types.JID]types.UserInfo, error)
	GetProfilePictureInfo(
		context.Context, types.JID, *whatsmeow.GetProfilePictureParams,
	) (*types.ProfilePictureInfo, error)
	GetBusinessProfile(context.Context, types.JID) (*types.BusinessProfile, error)
	GetBlocklist(context.Context) (*types.Blocklist, error)
	UpdateBlocklist(context.Context, types.JID, events.BlocklistChangeAction) (*types.Blocklist, error)
	TryFetchPrivacySettings(ctx context.Context, ignoreCache bool) (*types.PrivacySettings, error)
	GetSubscribedNewsletters(context.Context) ([]*types.NewsletterMetadata, error)
	SetStatusMessage(context.Context, types.SetStatusInput) error
}

// Live is the network of a client that talks to WhatsApp.
func Live(client *whatsmeow.Client) Network { return client }

// A PKCS#11 module that is the one at MODULE, but whose tokens have one session, as some smart cards do.
// The next login fails with the code in the variable NEXT_LOGIN, if that is set.
#include <dlfcn.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "pkcs11go.h"

static CK_FUNCTION_LIST real, limited;
static atomic_int busy;

static CK_RV get_token_info(CK_SLOT_ID slot, CK_TOKEN_INFO_PTR info) {
	CK_RV result = real.C_GetTokenInfo(slot, info);
	info->ulMaxSessionCount = info->ulMaxRwSessionCount = 1;
	return result;
}

static CK_RV open_session(CK_SLOT_ID slot, CK_FLAGS flags, CK_VOID_PTR application, CK_NOTIFY notify, CK_SESSION_HANDLE_PTR session) {
	return atomic_exchange(&busy, 1) ? CKR_SESSION_COUNT : real.C_OpenSession(slot, flags, application, notify, session);
}

static CK_RV close_session(CK_SESSION_HANDLE session) {
	busy = 0;
	return real.C_CloseSession(session);
}

static CK_RV login(CK_SESSION_HANDLE session, CK_USER_TYPE user, CK_UTF8CHAR_PTR pin, CK_ULONG length) {
	char *code = getenv("NEXT_LOGIN");
	CK_RV result = code ? strtoul(code, NULL, 10) : real.C_Login(session, user, pin, length);
	unsetenv("NEXT_LOGIN");
	return result;
}

CK_RV C_GetFunctionList(CK_FUNCTION_LIST_PTR_PTR list) {
	CK_C_GetFunctionList get = (CK_C_GetFunctionList)dlsym(dlopen(MODULE, RTLD_NOW), "C_GetFunctionList");
	CK_RV result = get(list);
	limited = real = **list;
	limited.C_GetTokenInfo = get_token_info;
	limited.C_OpenSession = open_session;
	limited.C_CloseSession = close_session;
	limited.C_Login = login;
	*list = &limited;
	return result;
}

//! The types and members of .NET's class library that its description and its bindings use.

#![allow(non_snake_case, non_upper_case_globals, reason = "the names are the library's")]

crate::loader::library::table::table! {
    Own:
    "System" {
        AppContext [FirstChanceException] { OnProcessExit(), OnUnhandledException(_), Setup(_, _, _) };
        ApplicationException { new(String) };
        Exception [_HResult, _message, _stackTrace];
        GCMemoryInfoData [
            _compacted, _concurrent, _finalizationPendingCount, _fragmentedBytes, _generation, _generationInfo0,
            _generationInfo2, _heapSizeBytes, _highMemoryLoadThresholdBytes, _index, _memoryLoadBytes, _pauseDuration0,
            _pauseDuration1, _pauseTimePercentage, _pinnedObjectsCount, _promotedBytes, _totalAvailableMemoryBytes,
            _totalCommittedBytes,
        ];
        MathF;
        IRuntimeMethodInfo { get_Value() };
        MulticastDelegate [_invocationCount, _invocationList, _methodBase, _methodPtr, _methodPtrAux, _target];
        RuntimeFieldHandle { FromIntPtr(_) };
        RuntimeFieldInfoStub [m_fieldHandle];
        RuntimeMethodHandle { FromIntPtr(_), ToIntPtr(_) };
        RuntimeMethodInfoStub [m_keepalive, m_value];
        RuntimeType [m_handle];
        RuntimeTypeHandle { FromIntPtr(_), InternalAllocNoChecks(_) };
        SR { GetResourceString(_) };
        Signature [
            _arguments, _csig, _declaringType, _pMethod, _returnTypeORfieldType, _sig,
            convention = "_managedCallingConventionAndArgIteratorFlags",
        ];
        TypedReference [_type];
        SZArrayHelper;
        WeakReference = "WeakReference`1" [_taggedHandle];
    }
    "System.Collections.Generic" {
        KeyValuePair = "KeyValuePair`2";
    }
    "System.Diagnostics" {
        StackFrameHelper [
            dynamicMethods, iFrameCount, rgFilename, rgMethodHandle, rgiColumnNumber, rgiILOffset,
            rgiLastFrameFromForeignExceptionStackTrace, rgiLineNumber, rgiMethodToken, rgiOffset,
        ];
    }
    "System.Globalization" {
        CultureInfo [s_currentThreadCulture, s_currentThreadUICulture];
    }
    "System.IO" {
        FileLoadException { new(String, String, Exception) };
        FileNotFoundException [file_name = "<FileName>k__BackingField"];
        MemoryStream { new(), ToArray() };
        Stream { BeginRead(_, _, _, _, _), BeginWrite(_, _, _, _, _), EndRead(_), EndWrite(_) };
    }
    "System.Reflection" {
        Assembly;
        AssemblyName { new(String) };
        ConstArray [m_constArray, m_length];
        ExceptionHandlingClause;
        LocalVariableInfo;
        ReflectionTypeLoadException;
        RtFieldInfo [m_fieldHandle];
        RuntimeAssembly [m_assembly];
        RuntimeExceptionHandlingClause [
            _catchMetadataToken, _filterOffset, _flags, _handlerLength, _handlerOffset, _methodBody, _tryLength,
            _tryOffset,
        ];
        RuntimeLocalVariableInfo [_isPinned, _localIndex, _type];
        RuntimeMethodBody [
            _IL, _exceptionHandlingClauses, _initLocals, _localSignatureMetadataToken, _localVariables, _maxStackSize,
        ];
        RuntimeModule [m_pData, m_runtimeAssembly];
        TargetInvocationException { new(Exception) };
        TypeNameResolver { GetTypeReferencedByCustomAttribute(_, _) };
    }
    "System.Reflection.Emit" {
        DynamicMethod [_resolver];
        DynamicResolver [m_code, m_exceptionHeader, m_localSignature, m_method, m_scope] {
            GetCodeInfo(_, _, _), GetEHInfo(_, _), ResolveToken(_, _, _, _),
        };
        DynamicScope [m_tokens];
        VarArgMethod [m_dynamicMethod];
    }
    "System.Runtime.CompilerServices" {
        MethodTable [AuxiliaryData, BaseSize, ElementType, Flags, NullableValueAddrOffset, ParentMethodTable];
        RuntimeWrappedException [_wrappedException];
    }
    "System.Runtime.ExceptionServices" {
        ExceptionHandling [s_handler];
        FirstChanceExceptionEventArgs { new(_) };
    }
    "System.Runtime.InteropServices" {
        ArrayWithOffset [m_array, m_offset];
        HandleRef [_handle];
        IDynamicInterfaceCastable;
        NativeLibrary { LoadLibraryCallbackStub(_, _, _, _) };
    }
    "System.Runtime.Loader" {
        AssemblyLoadContext [_nativeAssemblyLoadContext, AssemblyLoad] {
            get_CurrentContextualReflectionContext(), GetLoadContext(_), GetResolvedUnmanagedDll(_, _), LoadUnmanagedDll(_),
            InitializeDefaultContext(), Load(_), OnAssemblyLoad(_), OnAssemblyResolve(_, _), OnResourceResolve(_, _),
            Resolve(_, _), ResolveSatelliteAssembly(_, _), ResolveUsingResolvingEvent(_, _),
        };
    }
    "System.Security" {
        VerificationException { new(String) };
    }
    "System.Threading" {
        AutoResetEvent;
        Lock [_waitEvent];
        Thread [_DONT_USE_InternalThread, _executionContext, _isDead, _managedThreadId, _priority, _synchronizationContext] { StartCallback() };
    }
}

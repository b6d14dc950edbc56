//! The types and members of Mono's class library that its description and its bindings use.
//!
//! The built-in core has some of them: corlib/README.md says which.

#![allow(non_snake_case, non_upper_case_globals, reason = "the names are the library's")]

crate::loader::library::table::table! {
    Own:
    "System" {
        AppDomain [AssemblyLoad, AssemblyResolve, ProcessExit, UnhandledException] {
            DoAssemblyLoad(_), DoAssemblyResolve(_, _, _), DoResourceResolve(_, _), DoTypeResolve(_),
        };
        AppDomainSetup [application_base, configuration_file, private_bin_path];
        DBNull [Value];
        Delegate { CreateDelegate_internal(_, _, _, _) };
        EventArgs;
        Exception [_message, _stackTrace];
        MulticastDelegate [delegates, extra_arg, invoke_impl, m_target, method, method_info];
        RuntimeMethodHandle [value];
        RuntimeType { CheckValue(_, _, _, _) };
        Type [_impl];
        TypedReference [Value, ty = "type"];
        UnhandledExceptionEventArgs { new(_, _) };
    }
    "System.Diagnostics" {
        StackFrame [columnNumber, fileName, ilOffset, internalMethodName, lineNumber, methodBase];
    }
    "System.Diagnostics" in "System" {
        ProcInfo = "Process+ProcInfo" [envVariables, pid, process_handle];
        ProcessStartInfo [_argumentList, arguments, directory, fileName, userName];
    }
    "System.Globalization" {
        CultureInfo [
            cultureID, default_calendar_type, englishname, iso2lang, iso3lang, m_name, nativename, parent_culture,
            parent_lcid, territory, textinfo_data, win3lang,
        ] { new(String) };
    }
    "System.IO" {
        FileNotFoundException [file_name = "<FileName>k__BackingField"];
        FileStream [access, buf, buf_dirty, buf_length, buf_start, name, safeHandle];
    }
    "System.Reflection" {
        Assembly;
        CustomAttributeData { new(_, _, _, _) };
        CustomAttributeNamedArgument { new(MemberInfo, Object) };
        CustomAttributeTypedArgument { new(Type, Object) };
        ExceptionHandlingClause [
            catch_type, filter_offset, flags, handler_length, handler_offset, try_length, try_offset,
        ];
        LocalVariableInfo [is_pinned, position, ty = "type"];
        ManifestResourceInfo [location = "<ResourceLocation>k__BackingField"];
        MethodBody [clauses, il, init_locals, locals, max_stack, sig_token];
        MethodInfo;
        Missing [Value];
        Module;
        MonoArrayMethod [mhandle];
        MonoEventInfo [
            add_method, attrs, declaring_type, name, other_methods, raise_method, reflected_type, remove_method,
        ];
        MonoMethodInfo [attrs, callconv, iattrs, parent, ret];
        MonoPropertyInfo [attrs, declaring_type, get_method, name, parent, set_method];
        ParameterInfo [AttrsImpl, ClassImpl, DefaultValueImpl, MemberImpl, NameImpl, PositionImpl];
        ReflectionTypeLoadException;
        RuntimeAssembly [_mono_assembly] { new() };
        RuntimeConstructorInfo [mhandle, name, reftype];
        RuntimeEventInfo [handle, klass];
        RuntimeFieldInfo [attrs, fhandle, klass, name];
        RuntimeMethodInfo [mhandle, name, reftype];
        RuntimeModule [_impl, assembly, fqname, name, scopename, token];
        RuntimeParameterInfo [marshalAs];
        RuntimePropertyInfo [klass, prop];
    }
    "System.Reflection.Emit" {
        AssemblyBuilder [_mono_assembly];
        ConstructorBuilder [mhandle];
        DynamicMethod [ilgen, method, mhandle, name, parameters, referenced_by, refs, returnType];
        ILExceptionBlock [extype, filter_offset, kind = "type", len, start];
        ILExceptionInfo [handlers, len, start];
        ILGenerator [code, code_len, ex_handlers, locals];
        MethodBuilder [mhandle];
        SignatureHelper [arguments, callConv, returnType, unmanagedCallConv];
        TypeBuilder [table_idx];
    }
    "System.Runtime.CompilerServices" {
        Ephemeron [key, value];
        RuntimeWrappedException [_wrappedException];
    }
    "System.Runtime.InteropServices" {
        ArrayWithOffset [m_array, m_offset];
        HandleRef [_handle];
        Marshal { GetCustomMarshalerInstance(_, _) };
        MarshalAsAttribute [ArraySubType, MarshalCookie, MarshalType, SizeConst, SizeParamIndex, utype];
        SafeHandle [_ownsHandle] { Dispose() };
    }
    "System.Runtime.Remoting.Contexts" {
        Context;
    }
    "System.Runtime.Remoting.Messaging" {
        AsyncResult [async_callback, async_delegate, async_state, endinvoke_called, object_data] {
            EndInvoke(), SyncProcessMessage(_),
        };
    }
    "System.Threading" {
        ExecutionContext [_flags];
        InternalThread [
            _serialized_principal, managed_id, priority, root_domain_thread, stack_size, state, thread_id,
            threadpool_thread,
        ];
        ParameterizedThreadStart;
        Thread [
            current_thread, internal_thread, m_CurrentCulture, m_CurrentUICulture, m_ExecutionContext,
            m_ExecutionContextBelongsToOuterScope, m_ThreadStartArg, principal,
        ];
        ThreadPool { UnsafeQueueCustomWorkItem(_, _) };
        _ThreadPoolWaitCallback { PerformWaitCallback() };
    }
}
